/* The public calls that only a model with a last node has. */

const char *cc_landmark_name(int32_t landmark)
{
    return cc_within(landmark, 0, CC_LANDMARKS) ? cc_landmark_names[landmark] : NULL;
}

int32_t cc_uses_colour(void)
{
    return CC_COLOUR;
}
